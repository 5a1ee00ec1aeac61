"""The answers behind `Trace`, as functions of arrays. Nothing here imports a model, a state or `Trace`."""
