import fs from 'node:fs';
import http from 'node:http';

const pages = new URL('pages/', import.meta.url);

http
  .createServer(({ url }, response) => {
    const name = `${url.slice(1) || 'index'}.html`;
    const isPage = fs.readdirSync(pages).includes(name);
    response.writeHead(isPage ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
    response.end(isPage ? fs.readFileSync(new URL(name, pages)) : 'There is no such page.');
  })
  .listen(process.env.PORT ?? 3000, '127.0.0.1');
