"""Translation through lemmas and factors (Koehn and Hoang 2007), for rare and unseen words."""
