"""Keys under which different spellings of one topic, or of one organization, meet."""

from convene.phrases.organizations import organization_key, organizations_in
from convene.phrases.topics import phrase_key

__all__ = ["organization_key", "organizations_in", "phrase_key"]
