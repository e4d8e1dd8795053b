"""What the chat needs between its routes and `answers.chat`: a queue, connections, and a reader's searches."""
