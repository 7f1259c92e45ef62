"""Each module holds a Typer `app`, and imports anything slow only inside its commands."""
