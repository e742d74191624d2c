"""Strawberry extensions as an operator would write them, for MAPLEDGER_EXTENSIONS."""

from graphql import GraphQLError
from strawberry.extensions import MaxTokensLimiter, SchemaExtension

operations = []
"""Each `Recorder` whose operation has ended."""


class Recorder(SchemaExtension):
    def on_operation(self):
        self.hooks = ["operation"]
        yield
        operations.append(self)

    def on_parse(self):
        self.hooks.append("parse")
        yield

    def on_validate(self):
        self.hooks.append("validate")
        yield

    async def on_execute(self):
        self.hooks.append("execute")
        yield
        self.hooks.append("executed")

    def resolve(self, next_, root, info, **arguments):
        self.hooks.append(info.field_name)
        return next_(root, info, **arguments)

    def get_results(self):
        return {"hooks": self.hooks}


class MembersOnly(SchemaExtension):
    def on_execute(self):
        if self.execution_context.context.viewer is None:
            raise GraphQLError("Members only.", extensions={"code": "FORBIDDEN"})
        yield


class Signing(SchemaExtension):
    def on_execute(self):
        yield
        if data := self.execution_context.result.data:
            data["for"] = self.execution_context.context.user.name


class Faulty(SchemaExtension):
    def on_execute(self):
        raise RuntimeError("the collector's password")


few_tokens = lambda: MaxTokensLimiter(5)  # noqa: E731
