"""The report of ``assign``: new rows against those that a model was fitted on."""
