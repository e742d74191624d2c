import strawberry

from server.api.declare import object_type


@object_type
class ViewerTriggers:
    pass


@object_type
class TriggerMutations:
    pass


@object_type
class ProjectTriggers:
    number: strawberry.Private[int]
