"""The answers behind `Trace`: prevalence, segments and bursts."""
