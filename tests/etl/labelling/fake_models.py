"""An OpenAI-compatible endpoint whose models are functions of the paper that they are shown."""

import json

from tests.etl.loopback import Loopback, Reply


class FakeModels(Loopback):
    def __init__(self, **models):
        super().__init__()
        self.models = {"labeller": lambda paper: {"expertise": ["Science", paper["title"]]}, **models}

    def answer(self, request):
        model = self.models.get(request.body["model"])
        if not model or request.path != "/v1/chat/completions":
            return Reply({"error": {"message": "The model does not exist."}}, 404)
        answer = model(json.loads(request.body["messages"][1]["content"]))
        message = {"role": "assistant", "content": answer if isinstance(answer, str) else json.dumps(answer)}
        return Reply({"choices": [{"index": 0, "message": message}], "usage": {"total_tokens": 100}})
