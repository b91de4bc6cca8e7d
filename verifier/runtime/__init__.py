"""What any network needs to run: hardware, precision, windows, base weights and model folders."""
