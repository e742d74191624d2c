import pytest

from db.core.markdown import mentioned_names, to_html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>\n"),
        ("[x](javascript:alert(1))", "<p>[x](javascript:alert(1))</p>\n"),
        (
            "![x](https://a.example/p)",
            '<p>!<a href="https://a.example/p" rel="nofollow noopener noreferrer">x</a></p>\n',
        ),
    ],
)
def test_markup_stays_text(text, html):
    assert to_html(text) == html


def test_mentions():
    text = "Thanks @Zoë, @[Ana María] and @map_per_1. Not a@b.example, `@code` or https://x.example/@path. @Zoë!"
    assert mentioned_names(text) == ["Zoë", "Ana María", "map_per_1"]
    assert mentioned_names("@_dee_ and @[a*b*c], **@bold**") == ["_dee_", "a*b*c", "bold"]
