import './app.css';
document.body.append('drudge');
