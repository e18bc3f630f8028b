"""The hybrid method: small networks decide each link from statistics, rules and context."""
