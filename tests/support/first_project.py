"""Project 1 through the API: giving people roles in it, and reading the states of its tasks."""

STATE = "{ project(number: 1) { taskStates { packed position } } }"


async def member(site, name, role):
    client = await site.client(name)
    await (await site.client("admin")).do(f'addMember(project: 1, user: "{client.id}", role: {role})')
    return client


async def packed(client):
    return (await client(STATE))["project"]["taskStates"]["packed"]
