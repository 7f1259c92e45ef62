"""The request pipeline and the interfaces over it."""
