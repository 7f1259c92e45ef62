"""From a ranking to a decision: constraints, conflicts, teams, substitutes and panels."""
