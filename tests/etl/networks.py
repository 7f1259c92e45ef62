"""Small networks to load, and ways to read them back."""

from convene.records import Author, Record
from graph.tables import PUBLIC_NODES


def paper(id, *authors, title="", **fields):
    """An author given as text has that id, and a name made from it."""
    people = [Author(f"{each.title()} {each.title()}son", each) if isinstance(each, str) else each for each in authors]
    return Record(id, people, title or f"Notes on {id}", **fields)


def rows(database, query, **parameters):
    return sorted(tuple(row) if len(row) > 1 else row[0] for row in database.read(query, **parameters))


def expert_ids(database):
    return rows(database, "MATCH (expert:Expert) RETURN expert.id")


def paper_ids(database):
    return rows(database, "MATCH (paper:Paper) RETURN paper.id")


def team_of(database, id):
    query = "MATCH (expert)-[a:AUTHORED]->(:Paper {id: $id}) RETURN a.position, expert.id"
    return [expert for _, expert in rows(database, query, id=id)]


def revision(database):
    return database.read("MATCH (network:Network) RETURN network.revision")[0][0]


def picture(database):
    """Every node and relationship that a user can see, with all their properties."""
    nodes = "MATCH (n) WHERE labels(n)[0] IN $labels RETURN labels(n)[0], coalesce(n.id, n.key), properties(n)"
    links = "MATCH (a)-[r]->(b) RETURN type(r), coalesce(a.id, a.key), coalesce(b.id, b.key), properties(r)"
    found = database.read(nodes, labels=[table.label for table in PUBLIC_NODES]) + database.read(links)
    year = database.read("MATCH (network:Network) RETURN network.year")[0][0]
    return year, sorted((*row[:-1], sorted(row[-1].items())) for row in map(tuple, found))


def everything_stored(database):
    return str(database.read("MATCH (n) RETURN collect(properties(n))")[0][0])


def wipe(database):
    database.write("MATCH (n) WHERE NOT n:Network DETACH DELETE n")
    database.write("MATCH (network:Network) REMOVE network.year")
