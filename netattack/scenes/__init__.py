"""What is shown of one attack: its scene, steps, messages and exports."""
