"""All that understands a message by keyword. It never overrules a model.

`parse` makes a `Parse` of the message. The router, the guess and basic mode work from that.
"""
