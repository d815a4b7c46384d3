"""What a results folder holds, and where. Both the steps that write it and those that read it rest on this."""
