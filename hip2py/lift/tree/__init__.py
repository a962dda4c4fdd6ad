"""The typed tree that lies between IR and Python text, and the definitions that hold it."""
