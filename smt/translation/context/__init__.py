"""The models that the default system has beyond Moses' plain ones, and their training."""
