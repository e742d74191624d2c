"""Looking anything up by its id, under the same access rule as every other path."""

import strawberry

from db.accounts.users import get_users
from db.core.task_ids import task_id
from db.mapping.history import get_actions
from db.mapping.tasks import get_tasks
from db.notifications.notifications import get_notifications
from db.talk.forums.reading import get_forums, get_topics
from server.api.accounts.types import User
from server.api.campaigns.types import find_campaign
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.ids import Node
from server.api.core.links import find_project
from server.api.licences.types import find_licence
from server.api.mapping.types import Action, Task
from server.api.notifications.types import Notification
from server.api.organisations.types import find_organisation, find_team
from server.api.talk.forums.types import Forum, Topic, find_post
from server.api.talk.messages.types import find_message


@object_type
class NodeQueries:
    @field
    async def node(self, info: Info, id: strawberry.ID) -> Node | None:
        """Null when missing or hidden: the two look the same. Users are found only when signed in."""
        decoded, context = ids.decode(id), info.context
        if decoded is None or not all(0 < number < 2**31 for number in decoded[1]):
            return None
        match decoded:
            case "User", (number,) if context.session:
                user = await context.find(get_users, number)
                return User.of(user) if user else None
            case "Project", (project,):
                return await find_project(info, project)
            case "Task", (project, number) if await find_project(info, project):
                task = await context.find(get_tasks, task_id(project, number))
                return Task.of(task) if task else None
            case "Action", (project, position) if await find_project(info, project):
                action = await context.find(get_actions, (project, position))
                return Action.of(action) if action else None
            case "Organisation", (number,):
                return await find_organisation(info, number)
            case "Licence", (number,):
                return await find_licence(info, number)
            case "Campaign", (number,):
                return await find_campaign(info, number)
            case "Team", (number,):
                return await find_team(info, number)
            case "Message", (number,):
                return await find_message(info, number)
            case "Post", (number,):
                return await find_post(info, number)
            case "Forum", (number,):
                forum = await context.find(get_forums, number, context.viewer)
                return Forum.of(forum) if forum else None
            case "Topic", (number,):
                topic = await context.find(get_topics, number, context.viewer)
                return Topic.of(topic) if topic else None
            case "Notification", (number,):
                notification = await context.find(get_notifications, number, context.viewer or 0)
                return Notification.of(notification) if notification else None
        return None
