package e2e

import (
	"testing"

	"chainguard/test/client"
)

func TestAnInventedFieldWaitsAndThenHoldsTheFinish(t *testing.T) {
	t.Parallel()
	box := goProject(t)
	turn := box.Start().Prompt("List the posts",
		client.Write(box.Path("blog/models.py"), "from django.db import models\n\nclass Post(models.Model):\n    title = models.TextField()\n"),
		client.Write(box.Path("blog/views.py"), "from .models import Post\n\nposts = Post.objects.filter(author=1)\n"),
		client.Say("Done."),
		client.Say("Stopping."))
	turn.After(1).Lacks("no field")
	turn.After(2).Has("blog/views.py:3", "`Post` has no field `author`")
}
