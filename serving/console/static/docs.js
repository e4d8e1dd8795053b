// Unless validatorUrl is null, the viewer sends the description's address to a validator on the internet.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#api", validatorUrl: null, deepLinking: true, tryItOutEnabled: true });
