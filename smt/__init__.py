"""The command line, and what joins the other packages."""
