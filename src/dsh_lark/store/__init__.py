"""The profile's SQLite database."""

from dsh_lark.store.database import Database
from dsh_lark.store.decisions import Decisions
from dsh_lark.store.jobs import Ledger
from dsh_lark.store.scopes import Scopes, Sessions


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.jobs = Ledger(database)
        self.scopes = Scopes(database)
        self.sessions = Sessions(database)
        self.decisions = Decisions(database)
