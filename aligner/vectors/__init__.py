"""Words of like meaning in any two languages, by an encoder's input vectors with no network run."""
