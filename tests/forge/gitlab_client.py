"""Walks the stand-in for GitLab with python-gitlab, which knows the real routes and parameters.

gitlab_client.py URL TOKEN PROJECT, where merge request 1 has one thread and a failed job named build, and the
branch `other` has no merge request.
"""
import sys

import gitlab

url, token, path = sys.argv[1:]
client = gitlab.Gitlab(url, private_token=token)
client.auth()
assert client.user.username == "bot"
project = client.projects.get(path)
assert project.members_all.get(client.users.list(username="reviewer")[0].id).access_level == 30

for number in range(25):
    issue = project.issues.create({"title": f"Issue {number}", "description": "Text"})
assert len(project.issues.list(state="opened", scope="created_by_me", all=True)) == 25
note = issue.notes.create({"body": "First"})
note.body = "Edited"
note.save()
assert [note.body for note in issue.notes.list(order_by="created_at", sort="asc")] == ["Edited"]
project.issues.update(issue.iid, {"add_labels": "a,b", "state_event": "close"})
assert [event.label["name"] for event in issue.resourcelabelevents.list()] == ["a", "b"]
assert project.issues.get(issue.iid).state == "closed"

other = project.mergerequests.create({"source_branch": "other", "target_branch": "main", "title": "Draft: X"})
assert other.draft
assert [found.iid for found in project.mergerequests.list(source_branch="other")] == [other.iid]

request = project.mergerequests.get(1)
thread = request.discussions.list()[0]
thread.notes.create({"body": "Done"})
thread.resolved = True
thread.save()
assert [note["resolved"] for note in request.discussions.list()[0].attributes["notes"]] == [True, True]
assert request.approvals.get().approved_by == []
assert project.merge_trains.list(scope="active") == []

pipeline = project.pipelines.get(request.head_pipeline["id"], lazy=True)
assert pipeline.bridges.list() == []
job = project.jobs.get(pipeline.jobs.list()[0].id)
assert job.trace() == b"the log"
job.retry()
assert [status.status for status in project.commits.get(request.sha).statuses.list()] == ["running"]

try:
    request.merge(sha="0" * 40)
    sys.exit("a wrong head was merged")
except gitlab.GitlabMRClosedError as error:
    assert error.response_code == 409
request.merge(sha=request.sha, merge_commit_message="Merged")
assert request.state == "merged"
assert project.releases.list() == []
