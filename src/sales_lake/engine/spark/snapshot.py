"""Workers cannot see the database, so they get a small one: every macro and type, and the tables that a query reads."""

from pathlib import Path

from sales_lake.engine.fingerprints import reads_in
from sales_lake.reader.functions import calls_in
from sales_lake.sql import Session, name, text

Table = tuple[str, str]


def tables_in(session: Session, query: str) -> set[Table]:
    """The database's tables and views that the query reads, through its macros too."""
    tree = session.parse(query)
    reads = {read.lower() for each in (tree, *calls_in(session, tree).macros) for read in reads_in(session, each)}
    found = set()
    for database, schema, table in session.rows("""
        select table_catalog, table_schema, table_name from information_schema.tables
        where table_catalog = current_database()
    """):
        paths = [(database, schema, table), (schema, table), *[(database, table), (table,)] * (schema == "main")]
        if any(".".join(map(name, path)).lower() in reads for path in paths):
            found.add((schema, table))
    return found


def write_snapshot(session: Session, tables: set[Table], zone: str, file: Path) -> None:
    """It has a cursor of its own, since a transaction can write to only one database. Other tables are left empty."""
    database = name(session.value("select current_database()"))
    copy = name(file.stem)
    with session.connection.cursor() as cursor:
        cursor.execute(f"set session timezone = {text(zone)}; attach {text(file)} as {copy}")
        try:
            cursor.execute(f"copy from database {database} to {copy} (schema)")
            for schema, table in tables:
                relation = f"{name(schema)}.{name(table)}"
                cursor.execute(f"drop {session.kind_of(schema, table)} {copy}.{relation}")
                cursor.execute(f"create table {copy}.{relation} as from {database}.{relation}")
        finally:
            cursor.execute(f"detach {copy}")
