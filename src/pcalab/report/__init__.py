"""Figures and pages."""

# In the head of every page, to tell ours from a user's own files.
SIGNATURE = '<meta name="creator" content="pcalab">'
