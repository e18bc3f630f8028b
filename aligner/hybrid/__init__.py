"""The hybrid method: small networks decide each link from statistics, rules and context.

The candidates are the pairs of words that any evidence proposes, those beside a strong link, and
function words with the partners of the content words around them. One network corrects each one's
posterior, and a second looks again at those still in doubt. With an encoder, a third adds its
similarities. After a change to anything that they read, rebuild them with
`python -m experiments.models.build_aligner_model`.
"""
