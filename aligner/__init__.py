"""Word alignment and its evaluation."""
