"""IBM 1 and HMM alignment models, both directions trained by agreement."""
