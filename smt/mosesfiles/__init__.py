"""What Moses' text files have in common: escaped words, columns of text, and `moses.ini`."""
