"""Choosing a model and its effort."""

from dsh_lark.features.models.commands import Models, match
from dsh_lark.features.models.routes import Routes
