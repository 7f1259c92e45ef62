"""The networks as they are trained. Importing one loads torch, which takes seconds."""
