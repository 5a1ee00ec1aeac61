"""From strings and files to counts and times."""
