"""What waits for later: follow-ups, workers that have not started, landings and retries."""
