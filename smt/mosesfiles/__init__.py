"""What Moses' files have in common: escaped words, printing and scanning, and `moses.ini`."""
