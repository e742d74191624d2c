"""The schema. `python -m server.api.schema > schema.graphql` writes it out."""

import strawberry
from strawberry.schema.config import StrawberryConfig

from server.api.accounts import AccountMutations
from server.api.changes import ChangeSubscriptions
from server.api.declare import object_type
from server.api.flags import FlagMutations
from server.api.jobs import JobMutations, JobQueries
from server.api.locations import LocationMutations, LocationQueries
from server.api.mail import MailMutations
from server.api.managing import ManagingMutations
from server.api.membership import MembershipMutations
from server.api.messaging import MessagingMutations
from server.api.nodes import NodeQueries
from server.api.posting import PostingMutations
from server.api.previews import PreviewQueries
from server.api.projects import ProjectQueries
from server.api.reports import ReportMutations
from server.api.scalars import SCALARS
from server.api.site import SiteQueries
from server.api.synoptic import SynopticSubscriptions
from server.api.triggers import TriggerMutations
from server.api.users import UserQueries
from server.api.viewer import ViewerQueries
from server.api.workflow import WorkflowMutations


@object_type
class Query(
    NodeQueries, ViewerQueries, ProjectQueries, UserQueries, LocationQueries, JobQueries, SiteQueries, PreviewQueries
):
    """Anyone may read a public project."""


@object_type
class Mutation(
    WorkflowMutations,
    ManagingMutations,
    MembershipMutations,
    AccountMutations,
    ReportMutations,
    FlagMutations,
    LocationMutations,
    JobMutations,
    TriggerMutations,
    MailMutations,
    MessagingMutations,
    PostingMutations,
):
    """
    Every write needs a user. `key` makes a retry safe, for a day at least: the same user and key get the first
    result, and nothing is written. With other arguments it is KEY_REUSED. A refusal is not remembered.
    """


@object_type
class Subscription(ChangeSubscriptions, SynopticSubscriptions):
    """Over graphql-transport-ws, or server-sent events."""


schema = strawberry.Schema(Query, Mutation, Subscription, config=StrawberryConfig(scalar_map=SCALARS))

if __name__ == "__main__":
    print(schema.as_str())
