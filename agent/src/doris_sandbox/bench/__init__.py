"""`doris-sandbox bench`. The model is a script, so these figures measure the service alone."""
