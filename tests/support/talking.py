"""Messages and posts through the API, and the counts that the synoptic view gives of them."""

COUNTS = "rows { project { number } newMessages newPosts }"


def counts(synoptic):
    return [(row["project"]["number"], row["newMessages"], row["newPosts"]) for row in synoptic["rows"]]


async def summary(client, arguments=""):
    return counts((await client(f"{{ viewer {{ synoptic{arguments} {{ {COUNTS} }} }} }}"))["viewer"]["synoptic"])


async def send(sender, recipient, project=1):
    call = f'sendMessage(project: {project}, to: ["{recipient.id}"], subject: "Roads", body: "**Hi**")'
    return (await sender.do(call, "message { id }"))["message"]["id"]


async def new_topic(admin, settings=""):
    forum = (await admin.do(f'createForum(project: 1, title: "General" {settings})', "forum { id }"))["forum"]["id"]
    return forum, (await admin.do(f'createTopic(forum: "{forum}", title: "Rivers")', "topic { id }"))["topic"]["id"]


async def post(author, topic):
    return (await author.do(f'createPost(topic: "{topic}", body: "Text")', "post { id }"))["post"]["id"]
