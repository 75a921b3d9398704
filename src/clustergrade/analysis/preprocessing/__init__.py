"""What makes columns comparable before they are clustered."""
