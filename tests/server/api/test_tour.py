import re

from tests.support.paths import CHECKOUT

TOUR = CHECKOUT / "docs" / "api.md"


async def test_the_tours_examples_run_in_order(site):
    admin = await site.client("admin")
    examples = re.findall(r"```graphql\n(.*?)```", TOUR.read_text(), re.DOTALL)
    assert examples
    for example in examples:
        if example.startswith("subscription"):
            async with admin.subscribe(example) as opened:
                data = await opened.data()
        else:
            data = await admin(example)
        for result in data.values():
            assert result, example
            assert not result.get("userErrors"), example
