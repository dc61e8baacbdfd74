"""The pages of `irloom serve`, used as people use them."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect


def name(page, line, text):
    return page.locator(f"#L{line} [data-name]").get_by_text(text, exact=True).first


def expect_at(page, ending):
    """The address ends so, and its line is selected and in the window."""
    expect(page).to_have_url(re.compile(re.escape(ending) + "$"))
    line = re.search(r"#(L\d+)", ending)[1]
    expect(page.locator(f"#{line}.selected .number")).to_be_in_viewport()


def test_the_tree_leads_to_files(page, photograph):
    page.goto("/")
    photograph("home")
    page.locator(".listing").get_by_text("src").click()
    page.locator("#tree").get_by_text("sum.c").click()
    expect(page.locator("#L1 .comment")).to_have_text("/* Adds up squares. */")
    name(page, 8, "total").click()
    expect_at(page, "/files/src/sum.c#L5:7")
    expect(page.locator("#uses .number")).to_have_text(["5", "7", "8"])
    photograph("source")


def test_a_search_leads_to_its_lines(page, photograph):
    page.goto("/")
    page.get_by_role("searchbox").fill("refs:square")
    page.keyboard.press("Enter")
    expect(page.locator(".file h2")).to_have_text(["build/square.ll", "build/sum.ll", "src/sum.c"])
    photograph("search")
    call = page.locator(".hit", has_text="%squared")
    expect(call.locator("mark")).to_have_text(re.compile("^@?square$"))
    expect(call.locator("small")).to_have_text("sum")
    call.click()
    expect(page.locator("#L14 [data-name].selected")).to_have_text("@square")


def test_a_search_can_be_kept_to_one_file(page):
    page.goto("/files/build/sum.ll")
    page.get_by_label("in sum.ll").check()
    page.locator("#query").fill("refs:square")
    page.keyboard.press("Enter")
    expect(page.locator(".file h2")).to_have_text(["build/sum.ll"])


def test_a_malformed_query_is_pointed_into(page, photograph):
    page.goto("/search?q=" + quote("square AND (sum"))
    expect(page.locator(".bad-query mark")).to_contain_text("(")
    photograph("bad-query")


def test_a_name_leads_to_its_definition_and_lists_its_uses(page, photograph):
    page.goto("/files/build/sum.ll")
    name(page, 27, "%result").click()
    expect_at(page, "sum.ll#L26:4")
    expect(page.locator("#uses .number")).to_have_text(["26", "27"])
    page.go_back()
    expect_at(page, "sum.ll#L27:12")
    name(page, 21, "%added").click()
    expect_at(page, "sum.ll#L15:4")
    expect(page.locator("#uses .number")).to_have_text(["11", "15", "21"])
    expect(page.locator("#code .same")).to_have_count(2)
    expect(page.locator("#findings h2")).to_have_text("No errors")
    expect(page.locator("#outline code")).to_have_text(["sum", "math::twice(int)"])
    photograph("file")


def test_a_name_leads_into_another_file(page):
    page.goto("/files/build/sum.ll")
    name(page, 14, "@square").click()
    expect_at(page, "/files/build/square.ll#L1:13")


def test_a_link_can_be_shared(page):
    page.goto("/files/build/sum.ll#L43:2")
    expect_at(page, "#L43:2")
    expect(page.locator("#uses h2")).to_have_text("!6")
    page.goto("/files/build/sum.ll" + name(page, 7, "%done").get_attribute("href"))
    expect_at(page, "sum.ll#L20:1")


def test_errors_are_at_their_lines(page, photograph):
    page.goto("/files/build/broken.ll")
    expect(page.locator("#findings h2")).to_have_text("2 errors")
    expect(page.locator(".line.error .number")).to_have_text(["2", "7"])
    expect(page.locator("#L2 .remark")).to_contain_text("%missing")
    for line in [2, 7, 2]:
        page.keyboard.press("e")
        expect_at(page, f"#L{line}")
    photograph("errors")


@pytest.mark.parametrize(
    ("path", "binary", "block"),
    [("build/sum.ll", "sum.bc", "%loop"), ("gpu/pick.mlir", "pick.mlirbc", "^bb2"), ("gpu/wait.s", "wait.o", "0x4")],
)
def test_a_function_has_a_graph(page, irloom, root, photograph, path, binary, block):
    irloom("as", path, "-o", binary)
    for file in [path, binary]:
        page.goto(f"/files/{file}")
        expect(page.locator("#findings h2")).to_have_text("No errors")
        photograph(file.split("/")[-1])
        page.get_by_role("link", name="graph").first.click()
        expect(page.locator("#graph svg").get_by_text(block, exact=True)).to_be_visible()
    (root / binary).unlink()
    photograph(f"graph-{binary}")
    width = page.locator("#graph svg").bounding_box()["width"]
    page.keyboard.press("+")
    assert page.locator("#graph svg").bounding_box()["width"] > width


def test_an_instruction_leads_to_its_source(page, irloom, root):
    irloom("as", "build/sum.ll", "-o", "build/sum.bc")
    for path, text, line in [
        ("build/sum.ll", "%added = ", 7),
        ("build/sum.bc", "ret i32 %result, ", 8),
        ("gpu/pick.mlir", "my.branch", 5),
        ("gpu/wait.s", ".loc", 6),
    ]:
        page.goto(f"/files/{path}")
        page.locator(".line", has_text=text).get_by_role("link", name="source").click()
        expect_at(page, f"/files/src/sum.c#L{line}")
    (root / "build/sum.bc").unlink()


def test_everything_works_by_keyboard(page, photograph):
    def press(*keys):
        page.wait_for_load_state()
        for key in keys:
            page.keyboard.press(key)

    page.goto("/")
    press("/")
    page.keyboard.type("defs:sum type:llvm\n")
    expect(page.locator(".hit")).to_have_count(1)
    press("j", "Enter")
    expect(page.locator("#uses h2")).to_have_text("@sum")
    press("j", "j", "l", "l")
    expect(page.locator("#uses h2")).to_have_text("%count")
    press("n")
    expect_at(page, "#L17:32")
    press("Enter")
    expect_at(page, "#L4:35")
    press(":", "1", "3", "Enter")
    expect_at(page, "#L13")
    press("s")
    expect_at(page, "sum.c#L7")
    page.go_back()
    expect_at(page, "#L13")
    press("o", "t", "w", "Enter")
    expect_at(page, "#L25:13")
    press("g")
    expect(page.locator("#graph")).to_contain_text("shl")
    page.go_back()
    expect_at(page, "#L25:13")
    press("t", "k", "Enter")
    expect(page).to_have_url(re.compile("square.ll$"))
    press("?")
    expect(page.locator("#keys")).to_be_visible()
    photograph("keys")


def test_a_million_lines_come_as_they_are_looked_at(page, root, photograph):
    path = root / "million.ll"
    function = "define i32 @f{0}(i32 %x) {{\n  %y = call i32 @f{1}(i32 %x)\n  ret i32 %y\n}}\n"
    path.write_text("".join(function.format(index, 249_999 - index) for index in range(250_000)))
    try:
        response = page.goto("/files/million.ll")
        assert len(response.body()) < 20_000
        name(page, 2, "@f249999").click()
        expect_at(page, "#L999997:13")
        page.goto("/files/million.ll#L500002")
        expect_at(page, "#L500002")
        expect(page.locator("#L500002")).to_contain_text("@f124999")
        photograph("million")

        # The scroll bar is shorter than the text, but the wheel is true to scale.
        top = page.locator("#L500002").bounding_box()["y"]
        page.mouse.move(600, 400)
        page.mouse.wheel(0, 100)
        page.wait_for_timeout(1000)
        assert page.locator("#L500002").bounding_box()["y"] == pytest.approx(top - 100, abs=1)
        for key, line in [("End", 1_000_000), ("Home", 1)]:
            page.keyboard.press(key)
            expect(page.locator(f"#L{line} .number")).to_be_in_viewport()
        assert page.locator(".line").count() <= 1000

        path.write_text("; written again\n")
        page.keyboard.press("End")
        expect(page.locator("#L1")).to_contain_text("written again")
    finally:
        path.unlink()


def test_a_large_source_file_gets_its_links_after_its_text(page, root):
    path = root / "large.c"
    path.write_text("int first;\n" + "// Nothing but a remark of some length.\n" * 40_000 + "int *last = &first;\n")
    try:
        assert "draft" in page.request.get("/files/large.c?lines=0&draft").text()
        page.goto("/files/large.c#L40002:14")
        expect(page.locator("#L40002 [data-name].selected")).to_have_text("first")
        page.keyboard.press("Enter")
        expect_at(page, "#L1:5")
    finally:
        path.unlink()


def test_names_and_contents_stay_text(page, root):
    markup = "<img src=x onerror=alert(1)>"
    folder = root / f"'\"{markup} #?%41&amp;"
    folder.mkdir()
    (folder / f"{markup}.ll").write_text(
        f'; </code><script>alert(1)</script> \u202e\x1b\ndefine void @"{markup}"() {{\n"{markup}":\n  ret void\n}}\n'
    )
    (folder / f"{markup}-bad.ll").write_text(f'@a = global ptr @"{markup}2"\n')

    def expect_only_text(place):
        expect(page.locator(place)).to_contain_text(markup)
        assert page.locator("img:not([src='/assets/icon.svg']), body script").count() == 0

    page.goto("/")
    page.locator(".listing").get_by_text(folder.name).click()
    page.locator(".listing").get_by_text(f"{markup}-bad.ll").click()
    expect_only_text("#findings")
    expect_only_text(".remark")
    page.locator("#tree").get_by_text(f"{markup}.ll").click()
    expect(page.locator("#L1 code")).to_have_text("; </code><script>alert(1)</script> \ufffd\u241b")
    expect_only_text("#outline")
    page.locator("#L2 [data-name]").click()
    expect_only_text("#uses h2")
    page.get_by_role("link", name="graph").click()
    expect_only_text("#graph")
    page.locator("#query").fill(f'"{markup}"')
    page.keyboard.press("Enter")
    expect(page.locator(".file")).to_have_count(2)
    expect_only_text("main")


def test_another_site_gets_nothing(page, address):
    response = page.goto(address.replace("127.0.0.1", "other.test") + "files/src/sum.c")
    assert response.status == 403
    assert "squares" not in page.content()


def test_links_out_of_the_root_lead_nowhere(page, root):
    (root.parent / "outside.txt").write_text("a private word\n")
    (root / "out.txt").symlink_to("../outside.txt")
    (root / "up").symlink_to("..")
    page.goto("/")
    expect(page.locator(".listing")).to_contain_text("build")
    expect(page.locator(".listing")).not_to_contain_text("out.txt")
    for path in ["out.txt", "up/outside.txt", "..%2Foutside.txt"]:
        assert page.goto(f"/files/{path}").status == 404
    page.goto("/search?q=private")
    expect(page.locator("#summary")).to_contain_text("Nothing matches")
