"""What makes a model an `LdaModel`."""
