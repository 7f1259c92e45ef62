"""The trained networks. Importing this loads torch, so nothing does until a model is needed."""
