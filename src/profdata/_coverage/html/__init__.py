"""The static HTML report, for `profdata coverage --html` and `profdata cov show -format=html`.

`templates.fill` escapes what goes into a page. Source lines are most of the bytes, so a kernel
writes them. The style sheet and the script are in `assets/`. Nothing is fetched from a network.
"""
