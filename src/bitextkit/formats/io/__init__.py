"""Opening the user's files, and the containers that several formats share."""
