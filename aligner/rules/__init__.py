"""The rule cascade of Semmar and Saadane (2013), section 4, which needs no corpus."""
