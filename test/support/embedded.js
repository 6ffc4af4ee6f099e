// An app that embeds Node-RED, parses JSON itself and passes no server.
const { createRequire } = require('node:module');
const path = require('node:path');

const fromNodeRed = createRequire(path.join(process.env.NODE_RED_HOME, 'package.json'));
const [RED, express] = [fromNodeRed('./'), fromNodeRed('express')];
const userDir = process.argv[process.argv.indexOf('--userDir') + 1];

const app = express().use(express.json({ limit: '50mb' }));
RED.init({ ...require(path.join(userDir, 'settings.js')), userDir, httpAdminRoot: false, httpNodeRoot: '/' });
app.use('/embedded', RED.httpNode);
const server = app.listen(0, '127.0.0.1', () => {
  console.log(`Server now running at http://127.0.0.1:${server.address().port}/`);
  void RED.start();
});
