"""The static HTML report, for `profdata coverage --html` and `profdata cov show -format=html`.

Jinja fills in the pages, with autoescape. Source lines are most of the bytes, so a kernel writes
them. The style sheet and the script are in `assets/`, and nothing is fetched from a network.
"""
