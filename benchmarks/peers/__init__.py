"""Each peer is a script: LAKE ANSWER ZONE. It writes the monthly summary of all files to ANSWER."""
