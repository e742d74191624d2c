"""Messages, forums and what is new, in plain sets: no totals, no clock and no ranges."""

from collections import defaultdict
from dataclasses import dataclass, field, replace


@dataclass
class Membership:
    role: str | None
    stood_at_joining: set
    read: set = field(default_factory=set)


@dataclass
class Board:
    project: int
    forum: int | None = None
    roles: list | None = None
    locked: bool = False
    moderated: bool = False
    public: bool = False


@dataclass
class Post:
    topic: int
    thread: int
    author: int
    status: str


@dataclass
class Message:
    project: int
    sender: int
    to: list
    to_roles: list
    to_all: bool
    to_managers: bool = False
    follows_help: bool = False

    @property
    def is_help(self):
        return self.to_managers or self.follows_help


@dataclass
class Copy:
    received: bool
    unread: bool
    folder: int | None = None


@dataclass
class Notification:
    user: int
    project: int
    post: int | None
    unread: bool = True


class Model:
    def __init__(self, projects, founder):
        self.projects = projects
        self.admins, self.blocked, self.shut_out, self.tools_off = {founder}, set(), set(), set()
        self.members = {(founder, project): Membership("MANAGER", set()) for project in projects}
        self.forums, self.topics, self.posts, self.messages, self.notifications = {}, {}, {}, {}, {}
        self.copies, self.folders = defaultdict(dict), defaultdict(list)

    def takes_part(self, user, project):
        return user not in self.blocked and (user in self.admins or (user, project) not in self.shut_out)

    def is_member(self, user, project):
        return self.takes_part(user, project) and (user, project) in self.members

    def has_voice(self, user, project):
        return self.is_member(user, project) or user in self.admins - self.blocked

    def manages(self, user, project):
        return self.has_voice(user, project) and (user in self.admins or self.members[user, project].role == "MANAGER")

    def may_have(self, user, project, is_help):
        return self.has_voice(user, project) or (is_help and self.takes_part(user, project))

    def answering_for(self, project):
        managers = {user for (user, where), m in self.members.items() if where == project and m.role == "MANAGER"}
        return managers - self.blocked or self.admins

    def called_by(self, caller, project, group):
        if group == "managers":
            return self.answering_for(project) - {caller}
        checkers = {user for (user, where), m in self.members.items() if where == project and m.role == "CHECKER"}
        return checkers - {caller} if self.manages(caller, project) else set()

    def join(self, user, project, role):
        standing = {id for id, post in self.posts.items() if post.status == "APPROVED"}
        self.members.setdefault((user, project), Membership(role, standing)).role = role

    def layers(self, board):
        return [board] if board.forum is None else [board, self.forums[board.forum]]

    def sees(self, user, board):
        if (board.project, "forums") in self.tools_off:
            return False
        if not self.has_voice(user, board.project):
            return self.layers(board)[-1].public and board.roles is None
        return self.manages(user, board.project) or all(
            layer.roles is None or self.members[user, board.project].role in layer.roles for layer in self.layers(board)
        )

    def sees_post(self, user, id):
        post = self.posts[id]
        topic = self.topics[post.topic]
        own = post.author == user and self.takes_part(user, topic.project)
        shows = post.status == "APPROVED" or own or self.manages(user, topic.project)
        return shows and self.sees(user, topic)

    def may_delete(self, id, user):
        post = self.posts[id]
        topic = self.topics[post.topic]
        may = user == post.author or self.manages(user, topic.project)
        return may and self.sees_post(user, id) and self.may_act_in(user, topic)

    def may_act_in(self, user, board):
        return self.sees(user, board) and self.takes_part(user, board.project)

    def may_write(self, user, board):
        locked = any(layer.locked for layer in self.layers(board))
        return self.may_act_in(user, board) and (not locked or self.manages(user, board.project))

    def needs_approval(self, user, board):
        return any(layer.moderated for layer in self.layers(board)) and not self.manages(user, board.project)

    def mark_read(self, user, topic, through):
        if membership := self.members.get((user, self.topics[topic].project)):
            membership.read |= {
                id
                for id, post in self.posts.items()
                if post.topic == topic and post.status == "APPROVED" and id <= (through or id)
            }

    def drop_orphans(self):
        self.topics = {id: topic for id, topic in self.topics.items() if topic.forum in self.forums}
        self.posts = {id: post for id, post in self.posts.items() if post.topic in self.topics}
        self.notifications = {k: n for k, n in self.notifications.items() if n.post is None or n.post in self.posts}

    def recipients(self, message):
        """None are reached when it is refused."""
        project, sender = message.project, message.sender
        if (
            (project, "messages") in self.tools_off
            or not self.may_have(sender, project, message.follows_help or (message.to_managers and not message.to))
            or ((message.to_roles or message.to_all) and not self.manages(sender, project))
            or not all(self.may_have(user, project, message.follows_help) for user in message.to)
        ):
            return set()
        managers = self.answering_for(project) - self.blocked - {sender} if message.to_managers else set()
        return {*message.to, *managers} | {
            user
            for (user, where), membership in self.members.items()
            if where == project and user != sender and self.is_member(user, project)
            if message.to_all or membership.role in message.to_roles
        }

    def reply(self, user, id, to_all):
        old = self.messages[id]
        new = replace(old, sender=user, follows_help=old.is_help)
        if to_all:
            others = {old.sender, *old.to} - {user}
            return replace(new, to=[other for other in others if self.may_have(other, old.project, old.is_help)])
        return (
            new if old.sender == user else replace(new, to=[old.sender], to_roles=[], to_all=False, to_managers=False)
        )

    def deliver(self, id, message):
        self.messages[id] = message
        self.copies[message.sender][id] = Copy(received=False, unread=False)
        for user in self.recipients(message):
            self.copies[user][id] = Copy(received=True, unread=True)

    def has_message(self, user, id):
        if id not in self.copies[user]:
            return False
        message = self.messages[id]
        turned_on = (message.project, "messages") not in self.tools_off
        return turned_on and self.may_have(user, message.project, message.is_help)

    def may_be_told(self, user, project, post):
        return self.takes_part(user, project) and self.still_shows(user, post)

    def still_shows(self, user, post):
        if post is None:
            return True
        return self.posts[post].status == "APPROVED" and self.sees_post(user, post)

    def unread_messages(self, user, project):
        return {
            id
            for id, copy in self.copies[user].items()
            if copy.unread and self.messages[id].project == project and self.has_message(user, id)
        }

    def new_posts(self, user, project):
        if not self.is_member(user, project):
            return set()
        membership = self.members[user, project]
        return {
            id
            for id, post in self.posts.items()
            if self.topics[post.topic].project == project and self.sees(user, self.topics[post.topic])
            if post.status == "APPROVED" and post.author != user
        } - (membership.read | membership.stood_at_joining)

    def unread_notifications(self, user, project):
        return sum(n.unread for n in self.shown_notifications(user) if n.project == project)

    def shown_notifications(self, user):
        own = (n for n in self.notifications.values() if n.user == user)
        return [n for n in own if self.still_shows(user, n.post)]

    def summary(self, user):
        return {
            project: (
                None if (project, "messages") in self.tools_off else len(self.unread_messages(user, project)),
                None if (project, "forums") in self.tools_off else len(self.new_posts(user, project)),
                self.unread_notifications(user, project),
            )
            for project in self.projects
            if self.is_member(user, project)
        }
