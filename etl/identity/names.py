from convene.names import name_of

__all__ = ["name_of"]
